package remedies_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// remediesFollowedElsewhere names the tests that provoke a message of docs/errors.md and follow its remedy, beside [remedyCases].
var remediesFollowedElsewhere = map[string][]string{
	"reaches another Hetzner project than HCLOUD_TOKEN does": {"TestMappedEnvironmentVariablesThatLeadToAnotherProjectAreRefused"},
	"needs version … of the hcloud provider":                 {"TestAnInputThatTheProviderIsTooOldForIsRefused"},

	"Only dedicated servers can be targets by address": {"TestAnAddressOfTheProjectsOwnIsRefusedAsATarget"},
	"Add that subnet, or correct the address":          {"TestAVSwitchSubnetAndItsFirstTargetComeInOneRun"},

	"so no healthy node can be taken out while these are out":      {"TestANodeIsReplacedByANewGenerationOrByTheReplaceFlag"},
	"healthy targets, and needs":                                   {"TestShrinkingBelowEtcdsMajorityTakesAllowDowntime"},
	"Revert the change, or correct the server or the health check": {"TestAVersionThatNeverAnswersStopsAtTheFirstNodeAndARevertReplacesOnlyThat"},
	"cannot be ordered in":                                         {"TestNoServerIsDrainedWhoseSuccessorCannotBeOrdered"},
	"the project has no image":                                     {"TestNoServerIsDrainedWhoseSuccessorCannotBeOrdered"},
	"and would have to replace it, since these inputs differ":      {"TestAChainOfNodeTargetsBecomesAGroupInOneRun"},
	"the server of node … no longer exists":                        {"TestWhatIsLostAtTheConsoleComesBack"},

	"rate limit has … left": {"TestARunWaitsForTheRateLimitThatAnotherClientSpends"},
	"run again in":          {"TestARunThatCannotGetItsRequestsSaysWhenToTryAgain"},

	"A deletion uses the token of the last": {"TestAStackWhoseStoredTokenIsRevokedHasAWayOut"},

	"served before this run":                               {"TestAMistypedSelectorFailsTheRunAndKeepsTheOldTargets", "TestTrafficStopsForWhoeverSaysSo"},
	"has no room for the old and the new targets together": {"TestASwapWithNoRoomForBothIsRefused"},
	"before any new target is healthy":                     {"TestGoingPrivateKeepsTheOnlyServingDedicatedServer"},
	"would leave no target":                                {"TestARouteThatReachesNoServerIsRefused"},
	"is missing in Hetzner, so no target can be healthy":   {"TestAWaitOnADeletedServiceFailsAtOnce"},

	"whose stack would lose it":                  {"TestACopyOfAProgramCannotTakeItsLoadBalancer"},
	"is not who holds it now":                    {"TestACopyOfAProgramCannotTakeItsLoadBalancer"},
	"is held by resources of this stack":         {"TestTheStacksOwnLoadBalancerIsAdoptedInOneRunWithConsent"},
	"several resources stand for the same thing": {"TestALoadBalancerThatIsBothManagedAndReadIsNotTakenOver"},
	"these are not declared here":                {"TestAdoptingDoesNotDropTheOwnTargetsThatServeUnasked"},
	"belongs to a component of another stack":    {"TestACopyOfAProgramCannotTakeItsName"},

	"hcloudx needs Pulumi":                                 {"TestAnEngineThatWillNotDoIsRefusedBeforeAnyWrite"},
	"by which hcloudx learns what the stack's state holds": {"TestAnEngineThatWillNotDoIsRefusedBeforeAnyWrite"},
	"asking Pulumi what the stack's state holds":           {"TestTheStateIsAskedForAgainIfItCannotBeRead"},

	"has failed its trial":                  {"TestAMistypedDestinationPortFailsTheRunAndNoRequest", "TestEveryKindOfMistakeInAServiceFailsItsTrial"},
	"has no room for the temporary service": {"TestAChangeWithNoRoomForItsTrialIsRefused"},

	"other targets must be healthy":          {"TestARollIsRefusedWhileAnotherNodeIsDown", "TestNodesThatAreNotChainedNeverLeaveTogether"},
	"removing … would leave load balancer":   {"TestWorkersGoDownToOneAndTheLastGoesOnlyWithMinTargetsZero"},
	"when the other roll has ended":          {"TestTheSecondOfTwoStacksThatRollAtOnceIsRefused"},
	"is a target of load balancer … already": {"TestAHandWrittenTargetAndGateBecomeANodeTargetWithNoWrite", "TestNodeTargetsAndServerIDsTakeEachOthersPlace"},
	"has no room for …: … allows":            {"TestANodeWithNoRoomIsRefusedUntilTheTypeIsLarger"},
	"so it cannot be drained":                {"TestANodeBehindASelectorCannotRest"},
	"whose load balancer is protected":       {"TestADeadLocationOfAProtectedPoolLeavesDNSInOneRun"},
	"right now, ":                            {"TestEveryRunSaysWhatIsWrongRightNow"},

	"your own resources have imported": {"TestLeavingThatFailsHalfwayCanGoOnOrBeTakenBack"},

	"and would be deleted, though":    {"TestANameThatTheUsersRecordHoldsWithOurLabelIsNotDropped"},
	"the run that adopted it failed":  {"TestAnAdoptionThatIsTakenOutOfTheProgramAgainLeavesTheLoadBalancerWhole"},
	"has lost its owner label":        {"TestLeavingWithoutTheRetainingRunDeletesNothing", "TestALoadBalancerThatLostItsLabelIsDeletedOnceItHasItAgain"},
	"was opened by someone else":      {"TestDefaultsDoNotRedirectAPortThatSomeoneElseOpened"},
	"with no target, so your records": {"TestAPoolOfNodeTargetsWhoseDNSIsElsewhereMovesByWayOfStandby"},

	"does not serve port":           {"TestAGateThatCouldNeverOpenIsRefusedAtOnce"},
	"targets needed are healthy":    {"TestATimeOutExplainsAndRemovesNothing", "TestAFirstRunThatTimesOutFailsAndKeepsTheLoadBalancer"},
	"keeps its old addresses until": {"TestANewLocationJoinsANameOnlyOnceItIsHealthy"},

	"belongs to load balancer":                        {"TestARefusedRunLeavesNothingForTheNextToActOn", "TestAStrangerThatTookTheNameMeanwhileIsLeftAlone"},
	"to adopt is in no network":                       {"TestAdoptingIntoANetworkIsRefusedIfTargetsWouldBeRerouted"},
	"was begun by another ClusterLoadBalancer":        {"TestWhatAnotherStackHasOnlyBegunIsNotAdopted"},
	"has been adopted by another ClusterLoadBalancer": {"TestAFormerOwnerWritesNothingAndSaysWhy"},

	"that is not this component's, and points to": {"TestANamePassesToAnotherComponentAndBackInOneRunEach"},
	"is protected against changes":                {"TestAChangeThatAProtectedRecordWouldStopIsRefused"},
	"keeps records for … too":                     {"TestANamePassesToAnotherComponentAndBackInOneRunEach"},
	"declares the name and has not taken it":      {"TestANameStaysWhileItsSuccessorCannotTakeIt"},

	"to lift: set deleteProtection to false": {"TestProtectionStopsADestroyBeforeAnythingIsRemoved"},
	"option forbids":                         {"TestARetainedLoadBalancerIsNotReplacedOnRequest"},

	"Pulumi takes it for deleted": {"TestAReplacementWhoseDeletionFailsCanBeCalledOff"},
	"has not ended after":         {"TestAnActionThatNeverEndsFailsTheRunAtItsDeadline"},
	"is held by … of this stack, and Pulumi would delete it with that": {"TestTheUsersOwnRecordIsTakenOnlyWithConsent"},
	"made by a run that did not finish":                                {"TestACertificateThatAFailedRunMadeGoesWhenItIsNoLongerDeclared"},
	"is no longer declared, and is still there":                        {"TestAPartWithNoLabelThatAKilledRunMadeIsNamedUntilItIsDeclaredAndRemoved"},
	"is no longer declared, and stays":                                 {"TestThePreviewNamesEachNameThatComesOrGoes"},
	"points to an address that is now released":                        {"TestADestroyNamesAProtectedRecordThatItLeaves"},
	"stops before it deletes anything old":                             {"TestAFailureUnderContinueOnErrorKeepsTheOldTargets"},

	"interrupts traffic": {"TestAReplacedLoadBalancerKeepsItsPrivateAddress"},
	"will be lost":       {"TestAReplacedLoadBalancerKeepsItsPrivateAddress"},
	"has passed to another owner, so it is left alone": {"TestANamePassesToAnotherStack"},
	"is in none of the project's primary DNS zones":    {"TestACertificateForAZoneInAnotherProjectGetsAWarning"},
	"in Hetzner and … here":                            {"TestAResizeByHandOutlastsAMistypedTypeUntilARefresh"},
	"in Hetzner, and this run changes it":              {"TestAResizeByHandOutlastsALabelEditAndCanBeDeclared"},
	"missing in Hetzner":                               {"TestARevertBringsBackWhatAKilledRunRemoved"},
	"is no longer in the stack, and stays":             {"TestALeftoverThatSomeoneHasProtectedStays"},
	"the live checks wait":                             {"TestLiveChecksWaitForATokenThatIsUnknown"},
}

func TestEveryMessageOnTheErrorsPageHasATest(t *testing.T) {
	t.Parallel()
	tested := slices.Collect(maps.Keys(remediesFollowedElsewhere))
	for _, tc := range slices.Concat(remedyCases...) {
		tested = append(tested, tc.quotes...)
	}
	quoted := remedyQuotes(t)
	for _, quote := range quoted {
		assert.True(t, slices.Contains(tested, quote), "no test follows the remedy for %q", quote)
	}
	for _, quote := range tested {
		assert.True(t, slices.Contains(quoted, quote), "the page no longer quotes %q", quote)
	}

	tests := remedySources(t, "..", true)
	messages := regexp.MustCompile(`["\x60]\s*\+\s*["\x60]`).ReplaceAllString(remedySources(t, Checkout+"/provider", false), "")
	for quote, names := range remediesFollowedElsewhere {
		// These tests may match other words of the message, so they would not notice that the page misquotes it.
		assert.True(t, remedyPattern(quote).MatchString(messages), "the provider no longer says %q", quote)
		for _, name := range names {
			assert.True(t, strings.Contains(tests, "\nfunc "+name+"("), "%s, the test for %q, does not exist", name, quote)
		}
	}
}

// remedyQuotes returns what the first column of the page's tables quotes.
func remedyQuotes(t *testing.T) (quotes []string) {
	t.Helper()
	page, err := os.ReadFile(Checkout + "/docs/errors.md")
	require.NoError(t, err)
	code := regexp.MustCompile("`([^`]+)`")
	for _, row := range regexp.MustCompile(`(?m)^\| (.*?) \|`).FindAllStringSubmatch(string(page), -1) {
		if cell := row[1]; cell != "The message says" && cell != "---" {
			assert.Regexp(t, code, cell, "the row quotes no message")
			for _, quote := range code.FindAllStringSubmatch(cell, -1) {
				quotes = append(quotes, quote[1])
			}
		}
	}
	return quotes
}

// remedySources joins either the test files or the other Go files under dir.
func remedySources(t *testing.T, dir string, tests bool) string {
	t.Helper()
	var all strings.Builder
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") != tests {
			return err
		}
		source, err := os.ReadFile(path)
		all.Write(source)
		return err
	}))
	return all.String()
}

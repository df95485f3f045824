package spec

import "slices"

// An Attempt is the last run that found a declared name missing, and so set out to make it.
type Attempt struct {
	Name Name `pulumi:"name"`
	Run  int  `pulumi:"run"`
}

// Attempts are in the order of their runs, which count from one.
type Attempts []Attempt

// Then returns the attempts after a run that makes missing.
func (a Attempts) Then(missing []Name) Attempts {
	next, run := a.Without(missing), a.Last()+1
	for _, name := range missing {
		if next.RunOf(name) == 0 {
			next = append(next, Attempt{name, run})
		}
	}
	return next
}

// Without leaves out the attempts at some names.
func (a Attempts) Without(names []Name) Attempts {
	return slices.DeleteFunc(slices.Clone(a), func(attempt Attempt) bool { return slices.Contains(names, attempt.Name) })
}

// After returns the names that a later run than the given one set out to make.
func (a Attempts) After(run int) (names []Name) {
	for _, attempt := range a {
		if attempt.Run > run {
			names = append(names, attempt.Name)
		}
	}
	return names
}

// Last returns the latest run, or zero.
func (a Attempts) Last() int {
	if len(a) == 0 {
		return 0
	}
	return a[len(a)-1].Run
}

// RunOf returns the run that last set out to make name, or zero.
func (a Attempts) RunOf(name Name) int {
	if i := slices.IndexFunc(a, func(attempt Attempt) bool { return attempt.Name == name }); i >= 0 {
		return a[i].Run
	}
	return 0
}

package model_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

const (
	fewestNodes, mostNodes = 3, 5
	groupPrefix            = "group-"
	// sickPrefix begins each version whose servers never answer.
	sickPrefix = "sick"
)

// A groupDeclaration is the inputs of a NodeGroup, whose nodes are some of group-1 to group-5.
type groupDeclaration struct {
	nodes                     [mostNodes]groupNode
	version, serverType, team string
	maxUnavailable            int
}

type groupNode struct {
	declared, rests bool
	generation      int
}

func groupNodeName(i int) string { return fmt.Sprint(groupPrefix, i+1) }

func isSick(version string) bool { return strings.HasPrefix(version, sickPrefix) }

// positions returns those of the nodes that are declared, or of those that are not.
func (d *groupDeclaration) positions(declared bool) (positions []int) {
	for i, node := range d.nodes {
		if node.declared == declared {
			positions = append(positions, i)
		}
	}
	return positions
}

func (d *groupDeclaration) anyNode(w *world) *groupNode {
	return &d.nodes[pick(w, d.positions(true)...)]
}

func (d *groupDeclaration) byName() map[string]harm.Node {
	byName := map[string]harm.Node{}
	for _, i := range d.positions(true) {
		byName[groupNodeName(i)] = harm.Node{
			Version: d.version, Type: d.serverType, Generation: d.nodes[i].generation, Rests: d.nodes[i].rests,
		}
	}
	return byName
}

var groupEdits = []edit{
	{"version", editVersion},
	{"version", editVersion},
	{"resize", editServerType},
	{"resize", editServerType},
	{"labels", func(w *world, d *declaration) { d.group.team = w.uniqueName("team") }},
	{"generation", func(w *world, d *declaration) { d.group.anyNode(w).generation = w.nextGeneration() }},
	{"nodes are added or removed", editNodes},
	{"nodes are added or removed", editNodes},
	{"a rest begins or ends", editRest},
	{"a rest begins or ends", editRest},
	{"maxUnavailable", func(w *world, d *declaration) { d.group.maxUnavailable = pickOther(w, d.group.maxUnavailable, 1, 2) }},
}

func editVersion(w *world, d *declaration) { d.group.version = w.uniqueName("v") }

func editServerType(w *world, d *declaration) {
	d.group.serverType = pickOther(w, d.group.serverType, "cx33", "cpx22") // These have disks of one size, and no disk can shrink.
}

func editNodes(w *world, d *declaration) {
	g := &d.group
	for range pick(w, 1, 1, 2) {
		count := len(g.positions(true))
		if count == mostNodes || count > fewestNodes && w.chance(2) {
			*g.anyNode(w) = groupNode{}
		} else {
			g.nodes[pick(w, g.positions(false)...)].declared = true
		}
	}
}

// editRest prefers to end a rest, since most other changes are refused during one.
func editRest(w *world, d *declaration) {
	resting := slices.IndexFunc(d.group.nodes[:], func(node groupNode) bool { return node.rests })
	if resting >= 0 && !w.chance(4) {
		d.group.nodes[resting].rests = false
		return
	}
	d.group.anyNode(w).rests = true
}

func (w *world) nextGeneration() int {
	w.serial++
	return w.serial
}

func (g *group) declare() {
	d, inputs := &g.declared.group, g.declaredInputs()
	inputs["defaultTargets"] = false
	var nodes []map[string]any
	for _, i := range d.positions(true) {
		node := withoutZeros(map[string]any{"name": groupNodeName(i), "generation": d.nodes[i].generation})
		if d.nodes[i].rests {
			node["inService"] = false
		}
		nodes = append(nodes, node)
	}
	properties := map[string]any{
		"loadBalancerIds": []string{"${api.loadBalancerId}"}, "subnetId": inputs["subnetId"], "nodes": nodes,
		"serverType": d.serverType, "image": "debian-13", "location": defaultLocation, "userData": d.version,
		"labels": map[string]string{"team": d.team}, "maxUnavailable": d.maxUnavailable,
		"drainTime": "0s", "timeout": "3s",
	}
	program := programOf(inputs, nil)
	program.Resources["nodes"] = sandbox.Resource{Type: "hcloudx:index:NodeGroup", Properties: properties}
	program.Outputs["serverIds"] = "${nodes.serverIds}"
	g.setProgram(program, properties)
}

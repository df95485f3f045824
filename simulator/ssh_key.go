package simulator

import (
	"cmp"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

var sshKeyRoutes = []route{
	{"GET /ssh_keys", listSSHKeys},
	{"POST /ssh_keys", with(createSSHKey)},
	{"GET /ssh_keys/*", on(pathSSHKey, getSSHKey)},
	{"PUT /ssh_keys/*", onWith(pathSSHKey, updateSSHKey)},
	{"DELETE /ssh_keys/*", on(pathSSHKey, deleteSSHKey)},
}

type sshKey struct {
	identity
	PublicKey   string `json:"public_key"`
	Fingerprint string `json:"fingerprint"`
}

func (*sshKey) kind() string { return "ssh_key" }

func pathSSHKey(c *call) (*sshKey, error) { return c.SSHKeys.findInPath(c.args[0]) }

func (k *sshKey) render() schema.SSHKey {
	return schema.SSHKey{
		ID: k.ID, Name: k.Name, Labels: wireLabels(k.Labels), Created: k.Created,
		PublicKey: k.PublicKey, Fingerprint: k.Fingerprint,
	}
}

func listSSHKeys(c *call) (reply, error) {
	wanted := filter(c.SSHKeys, func(k *sshKey) bool { return c.wants("fingerprint", k.Fingerprint) })
	return list(c, wanted, (*sshKey).render)
}

func getSSHKey(_ *call, k *sshKey) (reply, error) { return ok(object{"ssh_key": k.render()}) }

func createSSHKey(c *call, in schema.SSHKeyCreateRequest) (reply, error) {
	fingerprint, keyErr := sshFingerprint(in.PublicKey)
	if err := cmp.Or(c.SSHKeys.checkNew(in.Name, valueOf(in.Labels)), keyErr); err != nil {
		return reply{}, err
	}
	if slices.ContainsFunc(c.SSHKeys, func(k *sshKey) bool { return k.Fingerprint == fingerprint }) {
		return reply{}, notUnique("public_key", fingerprint)
	}
	k := &sshKey{identity: c.newIdentity(in.Name, valueOf(in.Labels)), PublicKey: in.PublicKey, Fingerprint: fingerprint}
	c.SSHKeys.add(k)
	return created(object{"ssh_key": k.render()})
}

// sshFingerprint is the MD5 form, which is the one that Hetzner shows.
func sshFingerprint(publicKey string) (string, error) {
	if fields := strings.Fields(publicKey); len(fields) >= 2 {
		if blob, err := base64.StdEncoding.DecodeString(fields[1]); err == nil {
			sum := md5.Sum(blob)
			return colonHex(sum[:]), nil
		}
	}
	return "", invalid("public_key", "is not a public key in OpenSSH format")
}

func colonHex(data []byte) string { return strings.ReplaceAll(fmt.Sprintf("% x", data), " ", ":") }

func updateSSHKey(c *call, k *sshKey, in identityUpdate) (reply, error) {
	if err := c.SSHKeys.update(k, in); err != nil {
		return reply{}, err
	}
	return getSSHKey(c, k)
}

func deleteSSHKey(c *call, k *sshKey) (reply, error) {
	c.SSHKeys.remove(k)
	return noContent()
}

func (p *project) checkSSHKeys(keys []schema.IDOrName) error {
	for _, key := range keys {
		if p.SSHKeys.get(key.ID) == nil && p.SSHKeys.named(key.Name) == nil {
			return invalid("ssh_keys", "unknown SSH key %s", mustMarshal(key))
		}
	}
	return nil
}

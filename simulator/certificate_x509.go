package simulator

import (
	"crypto/sha256"
	"crypto/tls"
	"encoding/pem"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator/internal/selfsigned"
)

// keyMaterial is a certificate's chain and key. The key stays in memory: no reply or snapshot holds it.
type keyMaterial struct {
	PEM         string    `json:"certificate,omitempty"`
	Fingerprint string    `json:"fingerprint,omitempty"`
	NotBefore   time.Time `json:"not_valid_before,omitzero"`
	NotAfter    time.Time `json:"not_valid_after,omitzero"`

	pair *tls.Certificate
}

func newKeyMaterial(chain string, pair tls.Certificate) keyMaterial {
	sum := sha256.Sum256(pair.Leaf.Raw)
	return keyMaterial{
		PEM: chain, Fingerprint: colonHex(sum[:]), pair: &pair,
		NotBefore: wireTime(pair.Leaf.NotBefore), NotAfter: wireTime(pair.Leaf.NotAfter),
	}
}

// parseKeyPair checks an upload, and returns it with the domains that it is valid for.
func parseKeyPair(chain, privateKey string) (keyMaterial, []string, error) {
	pair, err := tls.X509KeyPair([]byte(chain), []byte(privateKey))
	if err != nil {
		return keyMaterial{}, nil, invalid("certificate", "%v", err)
	}
	domains := pair.Leaf.DNSNames
	if len(domains) == 0 && pair.Leaf.Subject.CommonName != "" {
		domains = []string{pair.Leaf.Subject.CommonName}
	}
	return newKeyMaterial(chain, pair), domains, nil
}

// selfSigned issues a certificate. The domains must have been checked.
func selfSigned(domains []string) keyMaterial {
	pair := selfsigned.New(domains...)
	return newKeyMaterial(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Leaf.Raw})), pair)
}

// keyPair is what a load balancer presents. A certificate from a snapshot has lost its key, and gets a stand-in.
func (cert *certificate) keyPair() tls.Certificate {
	if cert.pair == nil {
		cert.pair = new(selfsigned.New(filter(cert.Domains, isCertificateDomain)...))
	}
	return *cert.pair
}

package simulator

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"time"
)

// keyMaterial is the public part of a certificate. No private key is ever kept.
type keyMaterial struct {
	PEM         string    `json:"certificate,omitempty"`
	Fingerprint string    `json:"fingerprint,omitempty"`
	NotBefore   time.Time `json:"not_valid_before,omitzero"`
	NotAfter    time.Time `json:"not_valid_after,omitzero"`
}

func newKeyMaterial(chain string, der []byte, leaf *x509.Certificate) keyMaterial {
	sum := sha256.Sum256(der)
	return keyMaterial{
		PEM: chain, Fingerprint: colonHex(sum[:]), NotBefore: wireTime(leaf.NotBefore), NotAfter: wireTime(leaf.NotAfter),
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
	return newKeyMaterial(chain, pair.Leaf.Raw, pair.Leaf), domains, nil
}

// selfSigned stands in for a certificate authority. The domains must have been checked.
func selfSigned(domains []string) keyMaterial {
	seed := sha256.Sum256([]byte(rand.Text()))
	key := ed25519.NewKeyFromSeed(seed[:])
	now := time.Now()
	leaf := &x509.Certificate{DNSNames: domains, NotBefore: now, NotAfter: now.AddDate(0, 0, 90)}
	der, err := x509.CreateCertificate(rand.Reader, leaf, leaf, key.Public(), key)
	if err != nil {
		panic(fmt.Sprintf("simulator: signing a certificate for %v: %v", domains, err))
	}
	return newKeyMaterial(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), der, leaf)
}

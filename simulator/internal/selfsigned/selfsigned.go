// Package selfsigned stands in for a certificate authority.
package selfsigned

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"time"
)

// New returns a certificate for the domains that is valid for 90 days. It panics unless they are ASCII.
func New(domains ...string) tls.Certificate {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) // Browsers do not accept Ed25519.
	now := time.Now()
	template := &x509.Certificate{
		// OpenSSL finds a trusted certificate by its subject, so no two may share one.
		Subject:  pkix.Name{CommonName: "hcloud-simulator " + rand.Text()},
		DNSNames: domains, NotBefore: now, NotAfter: now.AddDate(0, 0, 90),
	}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: must(x509.ParseCertificate(der))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("simulator: making a certificate: %v", err))
	}
	return value
}

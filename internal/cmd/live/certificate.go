package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"time"
)

// uploadCertificate returns the ID of a new self-signed certificate. A managed one would need a real domain.
func (a *asker) uploadCertificate() (id string) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if a.note(err); err != nil {
		return ""
	}
	const domain = label + ".example.com"
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: domain}, DNSNames: []string{domain},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 1, 0),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if a.note(err); err != nil {
		return ""
	}
	return a.make("certificate", fmt.Sprintf(`"name": "live", "type": "uploaded", "certificate": %q, "private_key": %q`,
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
}

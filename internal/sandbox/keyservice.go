package sandbox

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
)

// UseKeyService has a new stack fetch its secrets' key from a stand-in for Vault, which gives every stack the same one.
// Deriving a key from the passphrase can cost a command a second.
func (s *Stack) UseKeyService() error {
	key := base64.StdEncoding.EncodeToString([]byte("not secret, and 32 bytes in size"))
	config := fmt.Appendf(nil, "secretsprovider: hashivault://sandbox\nencryptedkey: %s\n", key)
	if err := writeFile(filepath.Join(s.Dir(), "Pulumi."+StackName+".yaml"), config); err != nil {
		return err
	}
	s.Setenv("VAULT_SERVER_URL", s.serve(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"data": {"plaintext": %q}}`, key)
	}))
	return nil
}

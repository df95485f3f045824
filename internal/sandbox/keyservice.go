package sandbox

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
)

// useKeyService has the stack fetch its secrets' key from a stand-in for Vault, which gives every stack the same one.
func (s *Stack) useKeyService() error {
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

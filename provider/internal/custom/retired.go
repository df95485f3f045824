package custom

import (
	"context"
)

// Retired serves a resource type that only earlier releases create, and that has nothing in the cloud. The engine calls
// the plugin's Delete before it removes such a resource from the state, so the type must still be served.
type Retired struct{ Marker[struct{}] }

// Owner is empty.
func (Retired) Owner(Step[struct{}, struct{}]) string { return "" }

// Delete has nothing to do.
func (Retired) Delete(context.Context, Step[struct{}, struct{}]) error { return nil }

package judge

// Liveness says whether a service answers.
type Liveness uint8

// A service that refuses us, or that we could not ask, is neither up nor down.
const (
	LivenessUnknown Liveness = iota
	Up
	Down
)

// IsUp is nil while that is unknown.
func (l Liveness) IsUp() *bool {
	if l == LivenessUnknown {
		return nil
	}
	return new(l == Up)
}

package stack

import (
	"encoding/json"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Notification is one call of a webhook.
type Notification struct {
	Receiver, Status string // yarn-page or yarn-ticket; firing or resolved
	CommonLabels     map[string]string
	Alerts           []struct{ Labels, Annotations map[string]string }
}

// Message is a notification as the shipped template words it for a chat room.
type Message struct{ Title, Text string }

// Receiver stands at the addresses in examples/alertmanager.yml and keeps what arrives.
type Receiver struct {
	address string
	close   func()

	mu            sync.Mutex
	notifications []Notification
	messages      []Message
}

func listen() (*Receiver, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &Receiver{address: listener.Addr().String()}
	server := &http.Server{Handler: http.HandlerFunc(r.receive), ReadHeaderTimeout: time.Minute}
	r.close = func() { _ = server.Close() }
	go func() { _ = server.Serve(listener) }()
	return r, nil
}

func (r *Receiver) receive(w http.ResponseWriter, request *http.Request) {
	var body struct {
		Notification
		Attachments []Message
	}
	if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if request.URL.Path == "/chat" {
		r.messages = append(r.messages, body.Attachments...)
	} else {
		r.notifications = append(r.notifications, body.Notification)
	}
	_, _ = w.Write([]byte("ok")) // Slack's answer; Alertmanager takes any other for a failure
}

// Notifications returns every webhook call so far, oldest first.
func (r *Receiver) Notifications() []Notification {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.notifications)
}

// Messages returns every chat message so far, oldest first.
func (r *Receiver) Messages() []Message {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.messages)
}

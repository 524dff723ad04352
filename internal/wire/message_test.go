package wire

import (
	"bytes"
	"errors"
	"testing"

	"simrec/schema"
)

func FuzzParse(f *testing.F) {
	batch := append(Header{Kind: KindBatch, Serial: 7}.Append(nil), make([]byte, BatchHeaderSize-HeaderSize+8)...)
	(&Batch{From: 8, To: 16, Flags: Durable}).PutFields(batch)
	f.Add(batch)
	f.Add(Header{Kind: KindStatus}.With(Status{Error: &Failure{schema.ErrBusy, "busy"}, Received: 8}))
	f.Fuzz(func(t *testing.T, message []byte) {
		header, body, err := Parse(message)
		if err != nil {
			if !errors.Is(err, schema.ErrMalformed) && !errors.Is(err, schema.ErrVersion) {
				t.Fatalf("the refusal %q has the wrong code", err)
			}
			return
		}
		again := append(header.Append(nil), body...)
		if batch, err := ParseBatch(body); err == nil {
			clear(again[HeaderSize:BatchHeaderSize])
			if batch.PutFields(again); batch.From < 0 || batch.To < batch.From {
				t.Errorf("took a batch from %d to %d", batch.From, batch.To)
			}
		}
		if !bytes.Equal(again, message) {
			t.Errorf("%x was written back as %x", message, again)
		}
		var status Status
		if Decode(body, &status) == nil && status.Error != nil && schema.CodeOf(status.Error.Err()) != status.Error.Code {
			t.Errorf("%+v lost its code", status.Error)
		}
	})
}

// Command go records a damped spring; run it with `go run ./examples/go`.
package main

import (
	"errors"
	"log"

	"simrec/ingest"
)

func main() {
	run, err := ingest.Open("spring.h5", nil)
	if err != nil {
		log.Fatal(err)
	}
	spring, err := run.Define("spring", "time,x,v", "s,m,m/s")
	dt, x, v := 0.01, 1.0, 0.0
	for step := 1; step <= 1000 && err == nil; step++ {
		v -= dt * (x + 0.2*v)
		x += dt * v
		err = errors.Join(spring.Append(float64(step)*dt, x, v), run.Put("energy", (x*x+v*v)/2))
	}
	if err = errors.Join(err, run.Close()); err != nil {
		log.Fatal(err)
	}
}

//go:build !amd64 || purego

package chunk

import "hash/adler32"

// Without vector instructions, all the work is left to the portable code.

func shuffleVector(_, _ []byte, _ int) int { return 0 }

func unshuffleVector(_, _ []byte, _ int) int { return 0 }

func transposeVector(_ [][]byte, _ int, _ []byte, _, _, _ int) int { return 0 }

func checksum(b []byte) uint32 { return adler32.Checksum(b) }

// Package schema is the vocabulary that the rest of simrec shares: streams,
// channels, attributes, error codes and the TOML configuration.
//
// A run is a file. A stream is a group of channels that grow a row at a time;
// its first channel is its axis. A stand-alone channel is a stream of one
// channel that has no axis.
package schema

package ir

type structLayout struct{}

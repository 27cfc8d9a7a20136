package model

// EngineVersion names the simulator's behaviour. Under one version, a scenario and a seed
// give the same digest in any process and on any platform. It rises with every change
// that alters a digest, so runs from two versions must not be mixed.
const EngineVersion = 11

package model

import (
	"encoding/binary"
	"hash/crc32"
	"hash/fnv"
	"strconv"
)

// AppendBytes appends the bytes of one of a workload's keys, which are "key-" and its number.
// It is exported only to wire kafkasim's packages together.
func (k KeyID) AppendBytes(into []byte) []byte {
	return strconv.AppendInt(append(into, "key-"...), int64(k), 10)
}

// Partition returns the number of the partition that a workload's key goes to, in a topic with so many.
// It is exported only to wire kafkasim's packages together.
func (h KeyHash) Partition(key []byte, partitions int) int {
	switch h {
	case HashCRC32:
		return int(crc32.ChecksumIEEE(key) % uint32(partitions))
	case HashFNV1a:
		sum := fnv.New32a()
		_, _ = sum.Write(key) // a hash takes any bytes
		rest := int32(sum.Sum32()) % int32(partitions)
		return int(max(rest, -rest))
	case HashJava: // String.hashCode of ASCII text, and then Kafka's Utils.abs, which takes the least int32 to 0
		var sum int32
		for _, letter := range key {
			sum = 31*sum + int32(letter)
		}
		return int(max(sum, -sum, 0)) % partitions
	default:
		return int(murmur2(key) & 0x7fffffff % uint32(partitions))
	}
}

// murmur2 is the 32-bit MurmurHash2 with Kafka's seed.
func murmur2(data []byte) uint32 {
	const seed, m = 0x9747b28c, 0x5bd1e995
	h := seed ^ uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		k := binary.LittleEndian.Uint32(data) * m
		h = h*m ^ (k^k>>24)*m
	}
	if len(data) > 0 {
		var rest [4]byte
		copy(rest[:], data)
		h = (h ^ binary.LittleEndian.Uint32(rest[:])) * m
	}
	h = (h ^ h>>13) * m
	return h ^ h>>15
}

package dev.corral.checker;

/**
 * A cached value, which tells where it came from.
 *
 * @param writer what produced it, such as "node2's load"
 * @param readAt when the version was read from the source
 * @param givenAt when it was handed to the cache
 */
record Row(int cell, long version, String writer, long readAt, long givenAt) {}

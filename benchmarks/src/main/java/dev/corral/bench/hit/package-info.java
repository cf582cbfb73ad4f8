/** Hits in the process, measured with JMH. */
@NullMarked
package dev.corral.bench.hit;

import org.jspecify.annotations.NullMarked;

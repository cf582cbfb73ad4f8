/** Corral and its peers behind one interface, and the values that they cache. */
@NullMarked
package dev.corral.bench.peer;

import org.jspecify.annotations.NullMarked;

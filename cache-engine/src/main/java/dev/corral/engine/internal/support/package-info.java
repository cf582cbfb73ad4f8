/** Time, threads, counters and listeners. */
@NullMarked
package dev.corral.engine.internal.support;

import org.jspecify.annotations.NullMarked;

/** The command behind {@code scripts/bench}. */
@NullMarked
package dev.corral.bench;

import org.jspecify.annotations.NullMarked;

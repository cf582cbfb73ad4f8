/** The way of a read and of a write. */
@NullMarked
package dev.corral.engine.internal.read;

import org.jspecify.annotations.NullMarked;

/** The entry point, {@link dev.corral.engine.Corral}. Everything below it is internal. */
@NullMarked
package dev.corral.engine;

import org.jspecify.annotations.NullMarked;

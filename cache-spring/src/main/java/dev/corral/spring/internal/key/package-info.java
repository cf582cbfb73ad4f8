/** Turns Spring's keys into the engine's. */
@NullMarked
package dev.corral.spring.internal.key;

import org.jspecify.annotations.NullMarked;

/** Meters, the {@code corral} endpoint and the health indicator, for Boot applications. */
@NullMarked
package dev.corral.spring.internal.actuate;

import org.jspecify.annotations.NullMarked;

/** Micrometer meters and observations for a Corral manager. */
@NullMarked
package dev.corral.metrics;

import org.jspecify.annotations.NullMarked;

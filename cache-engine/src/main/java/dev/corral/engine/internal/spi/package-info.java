/** What the Spring module needs beyond the public API. */
@NullMarked
package dev.corral.engine.internal.spi;

import org.jspecify.annotations.NullMarked;

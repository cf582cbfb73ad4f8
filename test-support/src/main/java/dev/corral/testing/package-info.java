/** Real Redis servers on loopback, and a proxy that breaks the links to them. */
@NullMarked
package dev.corral.testing;

import org.jspecify.annotations.NullMarked;

/** The program behind {@code scripts/demo}. */
@NullMarked
package dev.corral.demo;

import org.jspecify.annotations.NullMarked;

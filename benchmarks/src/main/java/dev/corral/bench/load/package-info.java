/** Work that reaches Redis, measured with a load driver. */
@NullMarked
package dev.corral.bench.load;

import org.jspecify.annotations.NullMarked;

/** The store on Redis. The only importer of Lettuce. */
@NullMarked
package dev.corral.engine.internal.redis;

import org.jspecify.annotations.NullMarked;

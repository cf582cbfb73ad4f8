/** What an application's code touches. Start at {@link dev.corral.CacheManager}. */
@NullMarked
package dev.corral;

import org.jspecify.annotations.NullMarked;

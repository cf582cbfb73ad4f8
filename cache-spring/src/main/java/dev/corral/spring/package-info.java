/** What Corral adds to Spring's own cache annotations. Most applications need none of it. */
@NullMarked
package dev.corral.spring;

import org.jspecify.annotations.NullMarked;

/** A small shop. {@link dev.corral.shop.Catalog} and {@link dev.corral.shop.Orders} are cached. */
@NullMarked
package dev.corral.shop;

import org.jspecify.annotations.NullMarked;

/** Customers and a slow database, so that the live page has something to show. */
@NullMarked
package dev.corral.shop.demo;

import org.jspecify.annotations.NullMarked;

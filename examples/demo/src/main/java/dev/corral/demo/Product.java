package dev.corral.demo;

/** A row of the shop's one table. */
record Product(long id, String name, int priceInCents) {}

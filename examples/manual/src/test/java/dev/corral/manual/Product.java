package dev.corral.manual;

record Product(long id, String name) {}

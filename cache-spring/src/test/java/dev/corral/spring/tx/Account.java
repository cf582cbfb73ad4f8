package dev.corral.spring.tx;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Account {
  @Id Long id;
  String name;

  protected Account() {}

  Account(long id, String name) {
    this.id = id;
    this.name = name;
  }
}

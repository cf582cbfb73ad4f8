package dev.corral.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** Something for sale. */
@Entity
public class Product {
  @Id private long id;
  private String name = "";
  private int cents;

  protected Product() {}

  public long getId() {
    return id;
  }

  public String getName() {
    return name;
  }

  public int getCents() {
    return cents;
  }

  void setCents(int cents) {
    this.cents = cents;
  }
}

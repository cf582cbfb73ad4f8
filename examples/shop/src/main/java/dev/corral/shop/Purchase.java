package dev.corral.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;

/** One user's order for one product. */
@Entity
public class Purchase {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  private long id;

  private long userId;
  private long productId;

  protected Purchase() {}

  Purchase(long userId, long productId) {
    this.userId = userId;
    this.productId = productId;
  }

  public long getId() {
    return id;
  }

  public long getUserId() {
    return userId;
  }

  public long getProductId() {
    return productId;
  }
}

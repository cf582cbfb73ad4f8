package dev.corral.bench.peer;

import java.util.ArrayList;
import java.util.List;

/** A mutable value with a list in it: about 300 bytes as JSON. */
public final class ProductBean {
  private long id;
  private String sku = "";
  private String name = "";
  private String description = "";
  private long priceCents;
  private int stock;
  private List<String> labels = new ArrayList<>();

  public static ProductBean of(long id) {
    Product product = Product.of(id);
    var bean = new ProductBean();
    bean.id = id;
    bean.sku = product.sku();
    bean.name = product.name();
    bean.description = product.description();
    bean.priceCents = product.priceCents();
    bean.stock = product.stock();
    bean.labels.addAll(List.of("furniture", "office", "wood"));
    return bean;
  }

  public long getId() {
    return id;
  }

  public void setId(long id) {
    this.id = id;
  }

  public String getSku() {
    return sku;
  }

  public void setSku(String sku) {
    this.sku = sku;
  }

  public String getName() {
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }

  public String getDescription() {
    return description;
  }

  public void setDescription(String description) {
    this.description = description;
  }

  public long getPriceCents() {
    return priceCents;
  }

  public void setPriceCents(long priceCents) {
    this.priceCents = priceCents;
  }

  public int getStock() {
    return stock;
  }

  public void setStock(int stock) {
    this.stock = stock;
  }

  public List<String> getLabels() {
    return labels;
  }

  public void setLabels(List<String> labels) {
    this.labels = labels;
  }
}

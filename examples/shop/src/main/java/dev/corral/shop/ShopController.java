package dev.corral.shop;

import java.util.List;
import org.springframework.data.domain.Pageable;
import org.springframework.data.web.PagedModel;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class ShopController {
  private final Catalog catalog;
  private final Orders orders;

  ShopController(Catalog catalog, Orders orders) {
    this.catalog = catalog;
    this.orders = orders;
  }

  @GetMapping("/products/{id}")
  ResponseEntity<Product> product(@PathVariable long id) {
    return ResponseEntity.of(catalog.find(id));
  }

  @PutMapping("/products/{id}/price")
  ResponseEntity<Product> reprice(@PathVariable long id, @RequestParam int cents) {
    if (cents < 0) {
      throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "Give a price of 0 cents or more.");
    }
    return ResponseEntity.of(catalog.reprice(id, cents));
  }

  @GetMapping("/search")
  List<Product> search(@RequestParam String text) {
    return catalog.search(text);
  }

  @GetMapping("/bestsellers")
  List<Product> bestsellers() {
    return catalog.bestsellers();
  }

  @GetMapping("/users/{user}/orders")
  PagedModel<Purchase> orders(@PathVariable long user, Pageable page) {
    return new PagedModel<>(orders.page(user, page));
  }

  @GetMapping("/users/{user}/orders/count")
  long orderCount(@PathVariable long user) {
    return orders.count(user);
  }

  @PostMapping("/users/{user}/orders")
  ResponseEntity<Purchase> place(@PathVariable long user, @RequestParam long product) {
    return ResponseEntity.of(catalog.find(product).map(found -> orders.place(user, product)));
  }
}

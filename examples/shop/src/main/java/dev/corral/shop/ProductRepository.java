package dev.corral.shop;

import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;

interface ProductRepository extends JpaRepository<Product, Long> {
  @Query(
      """
      select p from Product p join Purchase o on o.productId = p.id
      group by p order by count(o) desc, p.id limit 10""")
  List<Product> findBestsellers();

  List<Product> findTop10ByNameContainingIgnoreCaseOrderById(String text);
}

package dev.semel.spring;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** The row that transactional work writes, through JPA or past it. */
@Entity
@Table(name = "purchase")
public class Purchase {
    @Id
    String id;

    String item;

    protected Purchase() {}

    public Purchase(String id, String item) {
        this.id = id;
        this.item = item;
    }
}

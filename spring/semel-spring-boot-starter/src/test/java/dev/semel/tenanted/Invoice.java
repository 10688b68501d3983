package dev.semel.tenanted;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.TenantId;

/** Is outside the packages that other tests scan, since a factory with it needs a tenant. */
@Entity
public class Invoice {
    @Id
    String id;

    @TenantId
    String tenant;

    protected Invoice() {}

    public Invoice(String id) {
        this.id = id;
    }
}

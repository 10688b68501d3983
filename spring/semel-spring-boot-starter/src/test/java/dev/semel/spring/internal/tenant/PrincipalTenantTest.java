package dev.semel.spring.internal.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.hibernate.collection.spi.PersistentMap;
import org.junit.jupiter.api.Test;
import org.springframework.security.authentication.TestingAuthenticationToken;

/** Users that are entities of the application's. */
class PrincipalTenantTest {
    record Company(long getId) {}

    record Employee(Company getTenant) {}

    record Operator(Company company) {
        public long getTenantId() {
            return company.getId();
        }
    }

    record Detached(String getTenantId, Map<String, Object> getAttributes) {}

    @Test
    void knowsATenantThatIsAnObjectByItsId() {
        assertThat(shownBy(new Employee(new Company(1))))
                .isEqualTo(shownBy(new Employee(new Company(1))))
                .isNotEqualTo(shownBy(new Employee(new Company(2))));
    }

    @Test
    void passesOverAGetterThatFailsForAUserWithoutATenant() {
        assertThat(shownBy(new Operator(null))).isEmpty();
    }

    @Test
    void passesOverAttributesThatWereNotLoaded() {
        Map<String, Object> lazy = new PersistentMap<>();

        assertThat(shownBy(new Detached("acme", lazy))).isEqualTo("acme");
    }

    private static String shownBy(Object user) {
        return PrincipalTenant.of(new TestingAuthenticationToken(user, ""));
    }
}

package dev.semel.spring.internal.value;

import org.hibernate.Hibernate;

/** Looks into what Hibernate loads lazily, without making it load anything. */
final class HibernateValues {
    private HibernateValues() {}

    static boolean isLoaded(Object lazy) {
        return Hibernate.isInitialized(lazy);
    }

    /** The entity behind a loaded proxy, or a loaded collection itself. */
    static Object contentOf(Object lazy) {
        return Hibernate.unproxy(lazy);
    }
}

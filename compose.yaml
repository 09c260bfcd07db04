# POSTGRES_PASSWORD=... docker compose up
services:
  catchment:
    build: .
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      CATCHMENT_DATABASE: postgres://catchment@postgres/catchment
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - catchment:/data
    stop_grace_period: 15s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: catchment
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, catchment]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped

volumes:
  catchment:
  postgres:

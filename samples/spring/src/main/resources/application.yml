tenon:
  models:
    search:
      type: embedder
      path: ${MODEL_DIRECTORY:all-MiniLM-L6-v2}

spring:
  threads:
    virtual:
      enabled: true
  mvc:
    problemdetails:
      enabled: true

server:
  address: 127.0.0.1

management:
  endpoints:
    web:
      exposure:
        include: health, metrics
  endpoint:
    health:
      show-details: always

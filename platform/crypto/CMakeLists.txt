redtag_folder(crypto USES platform PRIVATE ext::mbedtls)

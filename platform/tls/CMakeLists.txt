redtag_folder(tls USES platform PRIVATE ext::openssl)

redtag_folder(hub_oversight USES hub_sync hub_trust PRIVATE ext::curl)

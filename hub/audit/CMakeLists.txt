redtag_folder(hub_audit USES hub_sync)

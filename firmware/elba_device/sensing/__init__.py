"""From pins and chips to one sample a period: schedule, heaters and ohms."""
